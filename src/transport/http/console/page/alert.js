// Tells the viewer of something that went wrong. The message stays until they dismiss it or it no longer applies.

const box = /** @type {HTMLElement} */ (document.getElementById('alert'));
const message = /** @type {HTMLElement} */ (box.querySelector('p'));

/** @param {string} text */
export function showAlert(text) {
  box.hidden = false;
  message.textContent = text;
}

export function hideAlert() {
  box.hidden = true;
  message.textContent = '';
}

box.querySelector('button')?.addEventListener('click', hideAlert);
