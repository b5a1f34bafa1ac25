MATCH (w:TgWatch {source: $source}) SET w.written_until = $until
