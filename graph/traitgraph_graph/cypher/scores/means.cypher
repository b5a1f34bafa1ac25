// Only scores on the scale that is asked for count: a fingerprint's second part names its scale.
MATCH (e:TgEvaluation) WHERE true /* where */
UNWIND $traits AS trait
WITH trait, e WHERE e['fp_' + trait.name] CONTAINS '.' + trait.mark
RETURN trait.name AS trait, count(e['trait_' + trait.name]) AS n, avg(e['trait_' + trait.name]) AS mean
