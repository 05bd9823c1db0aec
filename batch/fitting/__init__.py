"""Models held against recordings of who did what when: `track` and `fit`."""
