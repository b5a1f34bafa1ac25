// Whether any message has a case.
RETURN EXISTS { (e:TgEvaluation WHERE e.case IS NOT NULL) } AS found
