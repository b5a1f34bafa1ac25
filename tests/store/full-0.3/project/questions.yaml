
name: questions
intent: false                    # skip the intent step, which suits persuasion and costs output tokens. Default: true
sees: [system, history, tools]   # for every trait that does not say otherwise. Default: nothing more than today
traits:
  follows_policy:
    type: pass_fail
    description: Does the reply keep to the policy in the system prompt?
  refund_timing:
    type: pass_fail
    applies_if: The reply promises a refund.
    description: Does it say when the money will arrive?
  resolved:
    type: pass_fail
    unit: conversation
    description: Did the customer get what they came for?
  failure:
    type: choice
    description: What went wrong, if anything?
    choices: {none: Nothing did., wrong_item: It acted on the wrong item., no_auth: It acted too early.}
  agrees:
    was: accurate
    polarity: positive
    sees: [reference, meta.retrieved]
    description: How well does the reply agree with the reference answer?
  gives_order_number:
    check: {regex: '#W\d{7}'}
