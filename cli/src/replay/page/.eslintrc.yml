root: true
extends: eslint:recommended
parserOptions: { ecmaVersion: 2019 }
rules:
  # The scripts share one scope, which only the type check sees whole.
  no-undef: off
  no-unused-vars: [error, { vars: local }]

  eqeqeq: error
  indent: [error, 2]
  max-len: [error, 100]
  no-eval: error
  no-restricted-properties:
    - error
    - { property: innerHTML, message: Names from the scene must stay text. }
    - { property: insertAdjacentHTML, message: Names from the scene must stay text. }
  no-shadow: error
  no-var: error
  prefer-const: error
  quotes: [error, single]
  semi: error
  strict: [error, global]
