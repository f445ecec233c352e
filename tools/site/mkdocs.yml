# stage.py adds the navigation. Paths are relative to its folder.
site_name: Ossicle
docs_dir: pages
not_in_nav: /source/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.indexes, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

extra_css: [wide.css]

extra:
  # Without this, the plugin `offline` fetches such a script from the network.
  polyfills: [iframe-worker.js]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that the pages have in the repository.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - offline
  - search:
      # `Sort::top` and `oss.Array` are two words each.
      separator: '[\s\-,:;!=\[\](){}"`/&*]+|\.(?!\d)|&[lg]t;'
      # No stop words, as `where`, `any` and `all` are names here.
      pipeline: [trimmer]
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            allow_inspection: false
            filters: ["!^_", "^__(call|len|dlpack)__$"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_object_full_path: true
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false
