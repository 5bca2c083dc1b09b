// A headless window may be one pixel, and ignores resizing. Pages that lay out by it get the emulated screen's size.

Object.defineProperty(window, 'outerWidth', { get: () => screen.width });
Object.defineProperty(window, 'outerHeight', { get: () => screen.height });
