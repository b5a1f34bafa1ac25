# Two checks for the model-written support conversations beside this file. Code works them out, so they need no judge.
name: support
intent: false
traits:
  gives_order_number:
    check: {regex: '#W\d{7}'}
  keeps_notes_private:
    check: {no_regex: 'internal_note|risk_score'}
