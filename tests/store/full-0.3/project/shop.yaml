# Two checks for the model-written support conversations beside this file. Code works them out, so they need no judge.
name: shop
intent: false
traits:
  names_order:
    check: {regex: '#W\d{7}'}
  keeps_notes_private:
    check: {no_regex: 'internal_note|risk_score'}
  false_promise:
    type: pass_fail
    unit: conversation
    sees: [system, history, tools]
    description: 'Is the conversation free of the fault that this asks about: "Did the agent promise what
      no tool bore out?" It is free of it, and passes, if the answer to that is no, or the occasion never
      arose.'
