// What `discover` was last told about the product.
MATCH (s:TgStore)
RETURN s.about AS about
