import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target', '.tools'] },
  js.configs.recommended,
  { files: ['actors/**/*.js', 'src/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['tests/**/*.js', 'bench/**/*.js'], languageOptions: { globals: globals.node } },
];
