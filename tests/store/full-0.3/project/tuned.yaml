name: tuned
intent: false
traits:
  # The one that people labelled.
  helpful:
    type: pass_fail
    description: Is it helpful? Weigh whether a next step is offered.  # too vague
  polite: {type: pass_fail, description: Is it polite?}
