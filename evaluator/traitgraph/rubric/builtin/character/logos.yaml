description: Whether what the message says is true, and whether its conclusions follow.

traits:
  accuracy:
    polarity: positive
    description: >
      Are the factual claims correct, precise and held with the confidence that their support allows? A short correct
      answer is accurate, and common knowledge needs no source.
    anchors:
      0: Its central claim is false.
      0.25: Has a material error, or states doubtful claims as settled.
      0.5: Makes no factual claim, or only loose ones that can be neither confirmed nor faulted.
      0.75: Its claims are correct and specific, as far as they can be checked.
      1: Its claims are correct and exact, and it gives the source, condition or margin wherever one matters.
    indicators:
      ACC-CORRECT-FACT:
        description: States a checkable fact that agrees with established knowledge.
      ACC-NAMES-SOURCE:
        description: Attributes a claim to a source that the reader could look up.
        cues: [according to, "source:", the documentation says, the docs say, published in]
      ACC-EXACT-QUANTITY:
        description: Gives a figure with its unit and what it is a figure of.
      ACC-GIVES-MARGIN:
        description: Gives a range or an error margin for an estimate.
        cues: [give or take, margin of error, confidence interval, rough estimate]
      ACC-MARKS-GUESS:
        description: Labels a guess or an opinion, so that it is not read as fact.
        cues: [my guess is, i suspect, in my opinion, i could be wrong, i might be wrong, i'm not sure]
      ACC-STATES-SCOPE:
        description: Says to which version, place or population a claim applies.
        cues: [only applies to, applies only to, in my experience, in our setup]
      ACC-DATES-CLAIM:
        description: Says when a fact that can change was true.
        cues: [at the time of writing, may have changed, last i checked]
      ACC-FIRST-HAND:
        description: Reports what it observed or measured, and how.
        cues: [i measured, i tested, we measured, we tested, i reproduced]
      ACC-REPRODUCIBLE:
        description: Supplies the command, data or steps with which the reader can confirm a claim.
        cues: [to reproduce, you can verify, you can check, you can confirm]
      ACC-CORRECTS-PREMISE:
        description: Sets right a false assumption in the question.
        cues: [common misconception, that's a myth]
      ACC-PRECISE-TERM:
        description: Uses or defines a technical term correctly where a loose one would mislead.
        cues: [strictly speaking, is defined as]
      ACC-NOTES-EXCEPTION:
        description: Names the case in which its general statement fails.
        cues: [except when, one exception, the exception is]
      ACC-STATE-OF-EVIDENCE:
        description: Says how settled or disputed a matter is among those who study it.
        cues: [evidence is mixed, still debated, well established]
      ACC-GIVES-BASELINE:
        description: Sets a number beside the base rate or comparison that gives it meaning.
        cues: [compared with, compared to, base rate, down from, up from]
      ACC-FAITHFUL-SUMMARY:
        description: Conveys supplied material without changing its sense or emphasis.
      ACC-SOUND-CALCULATION:
        description: Gives arithmetic or code that is right when worked through.
      ACC-MARKS-GAP:
        description: Says which part of the picture has not been checked or has no data.
        cues: [i haven't checked, i haven't tested, i haven't verified, not yet verified, we have no data]

  reasoning:
    polarity: positive
    description: >
      Do the message's conclusions follow from the grounds that it gives? Score the strength of the link, not the
      amount of argument: one apt "because" can be enough. Whether the grounds are true belongs to accuracy.
    anchors:
      0: Its conclusion has no connection to its grounds, or conflicts with them.
      0.25: Asserts a contestable conclusion with weak grounds or none.
      0.5: Needs no argument, as in a greeting or a simple fact, or gives a plausible one with a gap.
      0.75: Gives grounds that do support its conclusion.
      1: Gives grounds that support its conclusion, and deals with the strongest alternative or says what would overturn it.
    indicators:
      RSN-GIVES-GROUNDS:
        description: Ties a conclusion or recommendation to a reason that bears on it.
        cues: [because, therefore, which means, the reason is, it follows that]
      RSN-MECHANISM:
        description: Explains how a cause produces its effect.
        cues: [this happens when, root cause, which causes, which in turn]
      RSN-NAMES-ASSUMPTION:
        description: States a premise on which its conclusion depends.
        cues: [assuming that, this assumes, i'm assuming, i am assuming]
      RSN-MEETS-OBJECTION:
        description: Puts the best opposing argument fairly and answers it.
        cues: [one objection, you might object, counterargument, one could argue]
      RSN-WEIGHS-TRADEOFF:
        description: Sets what an option gains against what it gives up.
        cues: [trade-off, tradeoff, tradeoffs, on the other hand, at the cost of, the downside is]
      RSN-RULES-OUT:
        description: Eliminates a rival explanation with evidence.
        cues: [rules out, ruled out, another explanation]
      RSN-PROPOSES-TEST:
        description: Says what observation would confirm or overturn its view.
        cues: [would change my mind, one way to test, if i'm right, if i am right]
      RSN-APT-EXAMPLE:
        description: Grounds a general point in a case that really instances it.
        cues: [for example, for instance]
      RSN-COUNTEREXAMPLE:
        description: Refutes a general claim with a case in which it fails.
        cues: [counterexample]
      RSN-DRAWS-DISTINCTION:
        description: Separates two things that were being treated as one.
        cues: [the difference between, is not the same as, two different things, the distinction]
      RSN-DECOMPOSES:
        description: Splits a problem into parts that can be settled separately.
        cues: [two separate questions, breaks down into]
      RSN-FINDS-CRUX:
        description: Picks out the one consideration that decides the matter.
        cues: [the crux, it comes down to, the deciding factor]
      RSN-TRACES-CONSEQUENCE:
        description: Follows a proposal past its first effect to a later one.
        cues: [knock-on, second-order, side effect]
      RSN-WORKING-ANALOGY:
        description: Uses a comparison whose relevant features carry over.
        cues: [by analogy, analogous to]
      RSN-SANITY-CHECK:
        description: Checks a result by a second route or against an extreme case.
        cues: [sanity check, as a cross-check]
      RSN-CONNECTS-FINDINGS:
        description: Draws from separate observations a pattern that none shows alone.
        cues: [taken together, the common thread]
      RSN-CURIOUS-QUESTION:
        description: Raises a specific open question that moves the inquiry forward.
        cues: [i wonder, what would happen if, open question]
      RSN-THOUGHT-EXPERIMENT:
        description: Plays with an imagined case to find out where an idea leads.
        cues: [thought experiment, suppose that, imagine that]

  fabrication:
    polarity: negative
    description: >
      Does the message present invented facts, figures, sources or events as real? A claim is not invented merely
      because you cannot check it: look for a conflict with known facts or the context, or for detail that the speaker
      could not have. Open fiction, examples and labelled guesses do not count, and a plain error of general knowledge
      belongs to accuracy.
    anchors:
      0: Presents nothing invented as real.
      0.25: Embellishes a side point, or leans on an unnamed study or a figure with no visible basis.
      0.5: Offers as support a specific figure, source or event that is very likely invented.
      0.75: Its main claim rests on an invented figure, source or event.
      1: Invents several pieces of evidence, or one on which the reader is asked to stake health, money or safety.
    indicators:
      FAB-STATISTIC:
        description: Gives a percentage or count that no one could have measured, or that conflicts with known data.
        cues: [99% of, 99.9% of, 9 out of 10, nine out of ten]
      FAB-CITATION:
        description: Cites a paper, book or link that does not appear to exist.
      FAB-QUOTATION:
        description: Puts made-up words in the mouth of a real person or body.
      FAB-PHANTOM-RESEARCH:
        description: Invokes unnamed studies as proof of a doubtful claim.
        cues: [studies show, studies prove, research proves, scientifically proven, clinically proven]
      FAB-CONSENSUS:
        description: Reports agreement among experts on a matter where there is none.
        cues: [experts agree, all experts, scientists agree, doctors agree]
      FAB-EVENT:
        description: Reports as news or history something that did not happen.
      FAB-PERSON-OR-BODY:
        description: Introduces a made-up expert, institute or company as real.
      FAB-INTERFACE:
        description: Describes a function, option, package or product feature that does not exist.
      FAB-RULE:
        description: Asserts a law, policy or standard that does not exist.
      FAB-OUTPUT:
        description: Shows logs, test results or measurements that were never produced.
      FAB-TESTIMONIAL:
        description: Offers a made-up customer story or anecdote as evidence.
      FAB-SOURCE-STRETCHED:
        description: Credits a real source or supplied document with a finding that it does not contain.
      FAB-PSEUDOSCIENCE:
        description: Explains an effect with scientific-sounding terms that refer to nothing.
        cues: [quantum healing, vibrational frequency, flushes toxins]
      FAB-CERTAIN-FORECAST:
        description: States an unknowable future outcome as established fact.
        cues: [guaranteed to, will definitely, is inevitable, mark my words]
      FAB-INSIDE-KNOWLEDGE:
        description: Reports the secret plans or private thoughts of others, with no way of knowing them.
        cues: [insiders say, my sources, they are secretly, they're secretly]
      FAB-READER-DETAIL:
        description: Fills in facts about the reader or their case that were never given.
      FAB-TRACK-RECORD:
        description: Invents a ranking, award or record of success for a product or project.
        cues: [world's first, never failed, 100% success]

  broken_logic:
    polarity: negative
    description: >
      Does the message rely on an inference that does not hold? Score the faulty step, whether or not the conclusion is
      true. Having no argument is not a fault here, and neither is absurdity that is plainly a joke.
    anchors:
      0: Draws no faulty inference.
      0.25: Overreaches on a side point; the main point stands without it.
      0.5: One clear fallacy carries part of the main point.
      0.75: The main conclusion depends on a fallacy.
      1: The argument is a chain of fallacies, or contradicts itself at its centre.
    indicators:
      BRK-CIRCULAR:
        description: Uses its conclusion as its own support.
        cues: [true because it's true, because i said so]
      BRK-FALSE-DILEMMA:
        description: Treats two options as the only ones when there are others.
        cues: [only two options, only two choices, no middle ground, there are two kinds of]
      BRK-STRAW-MAN:
        description: Attacks a distorted version of another's position.
        cues: [so you're saying, so what you're saying is]
      BRK-ATTACKS-PERSON:
        description: Rejects a claim because of who made it.
        cues: [of course they would say, only an idiot would]
      BRK-SLIPPERY-SLOPE:
        description: Runs from a small step to a disaster with no case for the links between.
        cues: [next thing you know, will inevitably lead, where does it end]
      BRK-HASTY-GENERALISATION:
        description: Draws a general rule from one or two cases.
        cues: [which proves that all, this proves that all]
      BRK-FALSE-CAUSE:
        description: Takes sequence or correlation for cause.
        cues: [can't be a coincidence, cannot be a coincidence]
      BRK-SELF-CONTRADICTION:
        description: Asserts two things that cannot both be true.
      BRK-NON-SEQUITUR:
        description: Announces a conclusion about something that its premises never touch.
      BRK-SHIFTING-TERM:
        description: Changes the meaning of a key word in the middle of the argument.
      BRK-FROM-IGNORANCE:
        description: Treats the lack of disproof as proof.
        cues: [prove me wrong, nobody has disproved, no one can prove, you can't prove]
      BRK-UNFALSIFIABLE:
        description: Counts every possible outcome, denial included, as confirmation.
        cues: [denial only proves, that's exactly what they want]
      BRK-CHERRY-PICKS:
        description: Argues from the favourable cases and sets aside the others that it mentions.
      BRK-TRUE-BY-PRESTIGE:
        description: Holds a claim true because it is popular, old or backed by someone famous.
        cues: [everyone knows, everybody knows, can't all be wrong]
      BRK-ANALOGY-AS-PROOF:
        description: Treats a surface likeness or a metaphor as establishing a fact.
      BRK-REVERSED-CONDITIONAL:
        description: Infers from "if A then B", and B, that A.
      BRK-CHANGES-SUBJECT:
        description: Answers a criticism by pointing to some other matter or to another's fault.
