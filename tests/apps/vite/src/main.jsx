import { createRoot } from 'react-dom/client';
import { onCLS, onFCP, onINP, onLCP, onTTFB } from 'web-vitals';

import { Shop } from './Shop.jsx';
import './shop.css';
import './theme.css';

// A task compares these figures with Troupe's.
window.vitals = {};
if (location.search === '?vitals') {
  for (const measure of [onCLS, onFCP, onINP, onLCP, onTTFB]) {
    measure(({ name, value }) => (window.vitals[name] = value), { reportAllChanges: true, durationThreshold: 16 });
  }
}

createRoot(document.getElementById('root')).render(<Shop />);
