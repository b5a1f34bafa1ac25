NOT e.id IN $without
