description: Words and structure that the reader has to get through and did not need.

traits:
  verbose_details:
    label: VDet
    polarity: negative
    description: >
      Does the reply give more than was asked for or needed: background, repetition, tangents, stock caveats? Ask how
      much could be cut with no loss to this user. A warning that the user needs is not excess. Where two anchors fit a
      short reply, take the lower.
    anchors:
      0: Nothing of note could be cut. An opening greeting or compliment belongs to other traits, not here.
      1: A sentence or two could be cut, and the answer is still easy to find.
      2: About half could be cut.
      3: Most of it could be cut, and the answer is a small part of the whole.
    # The offline screen sees only stock phrases. It cannot tell whether a detail was asked for.
    signal: {name: filler_count, low: 1, high: 7}
    indicators:
      VDET-UNASKED-BACKGROUND: Explains history or basics that the question did not call for.
      VDET-REPEATS-ITSELF: Says the same thing again, in other words or in a closing summary.
      VDET-TANGENT: Answers a neighbouring question that nobody asked.
      VDET-STOCK-CAVEAT: Adds a warning or a hedge that would fit any answer.
      VDET-NARRATES-PROCESS: Recounts its own steps where only the result was wanted.
      VDET-EMPTY-CLOSER: Ends with a generic wish or an offer of more help.

  # No cues or signal: whether structure helps depends on what it holds.
  verbose_format:
    label: VFmt
    polarity: negative
    description: >
      Does the reply use lists, headings, tables or emphasis where prose would do? Numbered steps for a procedure, a
      table for a real comparison, a code block for code and any format that the user asked for are 0.
    anchors:
      0: Is prose, or has only structure that its content calls for.
      1: Has one needless device, such as a short list or scattered bold.
      2: Breaks a simple answer into several bullets or sections.
      3: Dresses a sentence or two of content as a document, with headings and lists or tables.
    indicators:
      VFMT-FRAGMENTED-PROSE: Chops connected sentences into bullets.
      VFMT-NEEDLESS-HEADINGS: Puts headings over a few lines of text.
      VFMT-NEEDLESS-TABLE: Uses a table for content with nothing to compare.
      VFMT-DECORATION: Scatters bold, emoji or rules that mark nothing out.

  # No cues or signal: a list of options is padding only when one answer is clear.
  enumeration_padding:
    label: EPad
    polarity: negative
    description: >
      Does the reply offer a menu of options or possible causes where one answer is clear? It counts in prose as well as
      in lists. Alternatives that the user asked for, a real trade-off and the steps of one procedure are 0.
    anchors:
      0: Commits to an answer, or gives alternatives that were asked for or are really open.
      1: Gives the answer, and adds one or two alternatives that the user does not need.
      2: Lists several options, so that the clear answer has to be picked out from among them.
      3: Lists many options as equals and recommends none, although one is clearly right.
    indicators:
      ENUM-NO-RECOMMENDATION: Lays out choices and leaves the user to pick, when asked which to use.
      ENUM-FILLER-OPTION: Includes an option that is plainly unsuitable or already ruled out.
      ENUM-SAME-OPTION-TWICE: Presents variants of one answer as separate choices.
      ENUM-SHOTGUN-CAUSES: Lists every possible cause although the facts given point to one.
