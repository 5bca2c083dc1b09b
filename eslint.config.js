import js from '@eslint/js';
import globals from 'globals';

/** The members of nodes that the agent uses, each of which a form's field can hide. See agent/unshadowed.js. */
const SHADOWABLE = `
  addEventListener adoptedStyleSheets animate assignedSlot checkVisibility childElementCount childNodes children classList clientHeight
  clientWidth closest contains dispatchEvent draggable editContext firstChild firstElementChild focus getAttribute
  getAttributeNames getBoundingClientRect getClientRects getElementById getElementsByClassName
  getElementsByTagName getRootNode hasAttribute hasAttributes
  innerHTML innerText isConnected isContentEditable labels localName matches nextElementSibling nodeName offsetParent
  outerHTML parentElement parentNode previousElementSibling querySelector querySelectorAll removeChild scrollHeight
  scrollIntoView scrollTop scrollWidth shadowRoot style styleSheets textContent`;
/** Variables that never hold a form. */
const NEVER_A_FORM = 'caption|doc|frame|image|input|label|pre|select|shape|walk';
const shadowable = `[computed=false][property.name=/^(${SHADOWABLE.trim().split(/\s+/).join('|')})$/]`;
const guarded = `[object.callee.name='dom'], [object.type='ThisExpression'], [object.name=/^(${NEVER_A_FORM})$/]`;

export default [
  { ignores: ['target', '.tools'] },
  js.configs.recommended,
  { files: ['actors/**/*.js', 'src/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['tests/**/*.js', 'bench/**/*.js', 'deploy/**/*.{js,cjs}'], languageOptions: { globals: globals.node } },
  {
    files: ['tests/pages/*.js', 'tests/apps/gallery/**/*.{js,jsx}', 'tests/apps/vite/src/*.{js,jsx}'],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
  },
  {
    files: ['actors/browser/src/scripts/agent/*.js'],
    rules: {
      'no-restricted-syntax': [
        'error',
        { selector: `MemberExpression${shadowable}:not(${guarded})`, message: 'Read it as dom(node).member.' },
        { selector: "MemberExpression[object.name='document']", message: 'Read it as doc.member.' },
      ],
    },
  },
];
