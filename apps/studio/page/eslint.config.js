// Run from the repository's root, so that it covers the browser tests too: see tools/lint.sh.
import js from '@eslint/js';
import hooks from 'eslint-plugin-react-hooks';
import typescript from 'typescript-eslint';

export default [
  js.configs.recommended,
  ...typescript.configs.strict,
  hooks.configs['recommended-latest'],
  {
    rules: {
      eqeqeq: 'error',
      // Names and logs come from users' files, and must stay text.
      'no-restricted-syntax': [
        'error',
        'JSXAttribute[name.name="dangerouslySetInnerHTML"]',
        'MemberExpression[property.name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]',
      ],
    },
  },
];
