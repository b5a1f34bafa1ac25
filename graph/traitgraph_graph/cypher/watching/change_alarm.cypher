MATCH (a:TgAlarm {id: $id}) SET a += $properties
