// The messages whose scores a rater was shown, or has corrected or labelled with the score in view.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
WHERE any(name IN [(e)<-[:SAW]-(r) | r.name] WHERE name = $rater)
  OR any(name IN [(e)<-[:OF]-(j) WHERE j.blind = false | j.rater] WHERE toLower(name) = $rater)
RETURN id
