# How the site looks. `make web` adds the pages and the menu: see tools/web/__main__.py.
# Everything here works in Material for MkDocs 8.2 (Debian 12) and in 9.
site_name: timer18
site_description: A small x86 kernel that shows how a PC keeps time.
use_directory_urls: false

theme:
  name: material
  font: false # the theme's own would come from another host
  logo: icon.svg
  favicon: icon.svg
  features: [navigation.tabs, navigation.footer, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light}

extra:
  homepage: index.html
extra_css: [css/site.css, css/reading.css]
extra_javascript: [js/theme.js, js/source_search.js]

plugins:
  - search:
      separator: '[^\w.]+' # js/theme.js splits a query into the same words

markdown_extensions:
  - md_in_html
  - sane_lists
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: "#"
