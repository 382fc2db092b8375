- id: lacuna-check
  name: lacuna check
  description: Refuse documents that still have unfilled blanks.
  entry: lacuna check --force-exclude
  language: rust
  files: '(?i)\.(md|markdown|mdown|mkd|rmd|qmd|mdx|txt|text|rst|rest|adoc|asciidoc|org|tex|latex|ltx|html?|xhtml)$'
  exclude: '(^|/)CMakeLists\.txt$'
- id: lacuna-check-commit-message
  name: lacuna check (commit message)
  description: Refuse a commit message that still has unfilled blanks.
  entry: lacuna check --format commit
  language: rust
  stages: [commit-msg]
