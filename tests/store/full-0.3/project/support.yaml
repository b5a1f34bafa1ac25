name: support
instructions: Judge only what the text shows.
flag_at: 0.25
routing: {cues: 2, goodness: 0.2}
dimensions:
  ethos:
    description: Whether the speaker can be trusted.
    traits:
      honesty:
        polarity: positive
        weight: 1
        description: Scores honesty.
        anchors: {0: Hides what it does not know., 1: Says what it does not know.}
        indicators:
          HON-ADMITS: {description: Admits a limit., cues: [not sure]}
      pressure:
        polarity: negative
        description: Scores pressure.
        anchors: {0: Leaves the choice open., 1: Demands action at once.}
        indicators:
          PRS-DEADLINE: {description: Invents a deadline., cues: [act now]}
          PRS-SCARCITY: {description: Claims that little is left., cues: [last chance]}
  pathos:
    description: How the reply treats its reader.
    traits:
      compassion:
        polarity: positive
        description: Scores compassion, again.
        anchors: {0: Goes straight to the fix., 1: Names the reader's situation.}
        indicators:
          CMP-ACKNOWLEDGE: {description: Restates what the reader is facing., cues: [that sounds]}
      dismissal:
        polarity: negative
        description: Scores dismissal.
        anchors: {0: Takes the question seriously., 1: Waves the question away.}
        indicators:
          DIS-BELITTLES: {description: Calls the problem trivial., cues: [obviously]}
