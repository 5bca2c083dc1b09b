import { join } from 'node:path';

import react from '@vitejs/plugin-react';

const { SHOP_FOLDER, VITE_BACKEND } = process.env;

export default {
  plugins: [react()],
  cacheDir: join(SHOP_FOLDER, 'cache'),
  build: { outDir: join(SHOP_FOLDER, 'built'), sourcemap: true },
  server: { proxy: { '/api': VITE_BACKEND } },
};
