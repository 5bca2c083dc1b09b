// A headless Chromium's real window is one pixel. Pages that lay out by the window get the emulated screen's size.

Object.defineProperty(window, 'outerWidth', { get: () => screen.width });
Object.defineProperty(window, 'outerHeight', { get: () => screen.height });
