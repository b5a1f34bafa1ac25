// A condition on `e`: one of its present scores rests on this indicator.
EXISTS { (e)-[:DETECTED]->(:TgIndicator {trait: $indicator.trait, id: $indicator.id}) }
