import { useEffect, useState } from 'react';

import { rank, totalOf } from './prices.js';

const ROPES = [
  { name: 'Manila, 12 mm', price: { cents: 420 } },
  { name: 'Polyester, 8 mm', price: { cents: 180 } },
  { name: 'Sisal, 6 mm', price: null },
];

/** A planted fault: no room is kept for the offer, so it pushes the page down when it arrives. */
function Offer() {
  const [offer, setOffer] = useState();
  useEffect(() => {
    fetch('/api/offer')
      .then((response) => response.json())
      .then(setOffer);
  }, []);
  return offer && <aside className="offer">{offer.text}</aside>;
}

export function Shop() {
  const [ropes, setRopes] = useState(ROPES);
  const [status, setStatus] = useState('');

  function sortByPopularity() {
    setRopes(rank(ropes));
  }

  async function checkStock() {
    // A planted fault: the backend is another origin, and sends no CORS headers.
    const response = await fetch(`${import.meta.env.VITE_BACKEND}/api/stock`);
    setStatus((await response.json()).text);
  }

  return (
    <>
      <h1>Rope shop</h1>
      <Offer />
      <main className="catalogue">
        <p>Rope by the metre, cut while you wait, for boats, gardens and climbing frames of every size.</p>
        <ul>
          {ropes.map(({ name }) => (
            <li key={name}>{name}</li>
          ))}
        </ul>
        <button onClick={sortByPopularity}>Sort by popularity</button>
        <button onClick={checkStock}>Check stock</button>
        <button className="primary" onClick={() => setStatus(`To pay: ${totalOf(ropes)} cents`)}>
          Pay
        </button>
        <output>{status}</output>
      </main>
    </>
  );
}
