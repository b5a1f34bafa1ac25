// Some properties of some messages, without their texts.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
RETURN id, [key IN $keys | e[key]] AS values
