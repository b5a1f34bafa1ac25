# The question that blind_tuning.py starts from: one line, as a first draft would be.
name: empathy
intent: false
instructions: The message is a whole conversation in which a Supporter responds to a Seeker. Score the Supporter.
scale: {min: 1, max: 5, step: 1}
traits:
  validating_emotions:
    polarity: positive
    description: How much does the Supporter validate the Seeker's emotions?
    anchors:
      1: Not at all.
      5: Very much.
