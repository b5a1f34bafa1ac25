// What `CellSorter` reads: a message's columns, which of the watched properties it has, and how many draws it came after.
[[key IN $columns | coalesce(toString(#2[key]), '')], [key IN $watched | #2[key] IS NOT NULL],
  size([drawn_at IN $draws WHERE #2.stored_at > drawn_at])]
