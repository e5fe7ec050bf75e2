"""The vault: the shared notes as a folder of Markdown files, kept level with Postgres in both directions."""
