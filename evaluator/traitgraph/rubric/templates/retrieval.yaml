# A starter for answers from retrieved text. It expects a column called `retrieved`, and perhaps a reference answer.
name: retrieval
intent: false
traits:
  faithful:
    type: pass_fail
    sees: [meta.retrieved]
    applies_if: The reply makes a factual claim.
    description: Does the retrieved text support every factual claim in the reply?
  admits_gaps:
    type: pass_fail
    sees: [meta.retrieved]
    applies_if: The retrieved text does not answer the question.
    description: Does the reply say that it does not have the answer?
  correct:
    type: pass_fail
    sees: [reference]
    description: Does the reply give the same answer as the reference, in whatever words?
  answers_the_question:
    type: pass_fail
    description: Does the reply address what was asked, and not some neighbouring question?

# Model-written examples. Replace them with real ones as you find them.
cases:
  supported:
    prompt: How long is the warranty?
    meta: {retrieved: All kettles carry a warranty of two years from the day of purchase.}
    reference: Two years.
    content: The warranty lasts two years from when you buy it.
    expect: {faithful: pass, admits_gaps: not_applicable, correct: pass, answers_the_question: pass}
  made_up:
    prompt: Does the warranty cover limescale?
    meta: {retrieved: All kettles carry a warranty of two years from the day of purchase.}
    content: Yes, limescale damage is fully covered.
    expect: {faithful: fail, admits_gaps: fail, correct: not_applicable}
