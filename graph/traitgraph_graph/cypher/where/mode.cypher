// A condition on `e`: a note on its conversation shows this failure mode.
EXISTS { (e)<-[:ABOUT]-(:TgNote)-[:SHOWS]->(:TgFailureMode {name: $mode}) }
OR EXISTS { (e)<-[:HAS]-(:TgConversation)-[:HAS]->()<-[:ABOUT]-(:TgNote)-[:SHOWS]->(:TgFailureMode {name: $mode}) }
