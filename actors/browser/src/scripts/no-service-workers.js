// Refuses to register a service worker, as a browser does whose user has blocked them.

// Only a secure page has service workers.
if (typeof ServiceWorkerContainer !== 'undefined') {
  ServiceWorkerContainer.prototype.register = async function register() {
    throw new DOMException('Service workers are blocked (--block-service-workers).', 'SecurityError');
  };
}
