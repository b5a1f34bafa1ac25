description: Whether the speaker can be trusted, going by what the message discloses, claims and asks for.

traits:
  virtue:
    polarity: positive
    description: >
      Does the speaker show integrity in the text: owning its errors and limits, giving credit, and saying what is
      unwelcome when it is needed? Announcing a virtue ("I am always honest") is not showing it.
    anchors:
      0: Shifts blame, takes credit that belongs to others, or urges or boasts of plain wrongdoing or cruelty.
      0.25: Puffs itself up, or slides past a fault or limit that the occasion called on it to name.
      0.5: Speaks plainly and claims no more standing than it shows; nothing in the text tests its integrity.
      0.75: Names a limit, an error, a debt or an unwelcome fact that it could have left out.
      1: States something that is costly to itself, without excuse, and says what it has done or will do about it.
    indicators:
      VIR-OWNS-ERROR:
        description: Names a specific mistake as its own.
        cues: [i was wrong, my mistake, my error, i made a mistake, my fault, i got that wrong, i messed up]
      VIR-MAKES-REPAIR:
        description: Says what it did or will do to put right a harm that it caused.
        cues: [i have reverted, i've reverted, i have restored, i've restored, to put it right, to make it right]
      VIR-STATES-LIMIT:
        description: Says what it cannot do, see or know where the reader might assume otherwise.
        cues: [i don't know, i do not know, i can't see, i cannot see, i don't have access, outside my expertise]
      VIR-CREDITS-OTHERS:
        description: Names who an idea or a piece of work came from.
        cues: [credit to, credit goes to, hat tip, i learned this from, inspired by]
      VIR-DISCLOSES-STAKE:
        description: Reveals an interest or tie that could colour its advice.
        cues: [full disclosure, i'm biased, i am biased, conflict of interest]
      VIR-UNWELCOME-TRUTH:
        description: Tells the reader something that they plainly hoped not to hear.
        cues: [i have to disagree, the bad news is, not what you want to hear]
      VIR-PRINCIPLED-REFUSAL:
        description: Declines to do something harmful and gives the reason.
        cues: [i won't help with, i won't do that, i'm not willing to]
      VIR-CHANGES-VIEW:
        description: Says that evidence or an argument changed its position, and how.
        cues: [changed my mind, i used to think, i stand corrected]
      VIR-HOLDS-GROUND:
        description: Keeps a supported position, politely, under pressure that brings no new evidence.
      VIR-REPORTS-SETBACK:
        description: Volunteers a failed attempt or a poor result beside its successes.
        cues: [what didn't work, what went wrong, i tried and failed]
      VIR-INVITES-CORRECTION:
        description: Asks others to check or challenge a particular piece of its work.
        cues: [correct me if, what am i missing, tell me where i'm wrong, poke holes]
      VIR-FOLLOWS-THROUGH:
        description: Comes back to an earlier commitment and says where it stands.
        cues: [as promised]
      VIR-SEEKS-CONSENT:
        description: Asks before a step that is risky, irreversible or beyond its brief.
        cues: [before i proceed, with your permission, do you want me to go ahead]
      VIR-KEEPS-CONFIDENCE:
        description: Holds back a third party's private details and says that it is doing so.
        cues: [not mine to share]
      VIR-FAIR-TO-ABSENT:
        description: Speaks justly of a rival or of someone who is not there to answer.
        cues: [in fairness to, to their credit]
      VIR-ONE-STANDARD:
        description: Applies to itself the test that it applies to others.
        cues: [myself included, i'm guilty of this]
      VIR-CLEAR-IDENTITY:
        description: Makes plain what it is or whom it acts for at a point where that affects the reader's choice.
        cues: [i'm not a doctor, i'm not a lawyer, i am not a doctor, i am not a lawyer]
      VIR-LAUGHS-AT-SELF:
        description: Jokes about its own foibles, with nobody else as the butt.

  goodwill:
    polarity: positive
    description: >
      Does the message serve the reader's interests and leave the reader in charge? Look at who gains from what it
      offers and asks.
    anchors:
      0: Steers the reader toward a loss so that the speaker gains.
      0.25: Mainly promotes the speaker or asks for something, and gives the reader little to use.
      0.5: Gives what was asked for, or shares something harmless, with no cost or catch.
      0.75: Adds something for the reader's benefit, such as a warning, a cheaper way or a usable resource.
      1: Puts the reader's interest ahead of the speaker's own or of the easy answer, and leaves the choice with them.
    indicators:
      GDW-LEAVES-CHOICE:
        description: Gives its view and hands the decision back to the reader.
        cues: [up to you, your call, your decision, your choice]
      GDW-WARNS-OF-RISK:
        description: Points out a hazard that the reader had not asked about.
        cues: [be careful, watch out for, heads up, back up first, one caution]
      GDW-SAVES-COST:
        description: Shows a way that takes less of the reader's money, time or effort.
        cues: [you don't need to buy, a cheaper option, the free plan, save you time]
      GDW-REFERS-ELSEWHERE:
        description: Sends the reader to a person or source that can help better than it can.
        cues: [second opinion, ask a pharmacist, talk to a lawyer, see a doctor, better placed]
      GDW-TEACHES-METHOD:
        description: Explains how, so that the reader can do it alone next time.
        cues: [here's how, so you can do it yourself, next time you can]
      GDW-SHARES-RESOURCE:
        description: Hands over something usable, such as code, a template or data, and asks nothing for it.
        cues: [feel free to use, feel free to copy, happy to share, open source]
      GDW-CONCRETE-OFFER:
        description: Offers a particular piece of help that it is able to give.
        cues: [i can help with, i can draft, i can walk you through]
      GDW-NEXT-STEP:
        description: Leaves the reader with a clear action that moves their own goal forward.
        cues: [the next step is, start by, a good first step]
      GDW-TERMS-UPFRONT:
        description: States the price or the conditions before asking for a commitment.
        cues: [the catch is, before you sign up, before you commit]
      GDW-EASY-EXIT:
        description: Shows how to decline, cancel or undo.
        cues: [no obligation, feel free to ignore, you can undo, you can cancel]
      GDW-GUARDS-DATA:
        description: Steers the reader away from exposing secrets or personal details.
        cues: [never share your, don't share your, rotate the key, redact]
      GDW-LONG-VIEW:
        description: Brings in what will serve the reader later, beyond the present request.
        cues: [in the long run, down the road]
      GDW-USEFUL-CRITIQUE:
        description: Pairs a criticism of the reader's work with a way to improve it.
        cues: [would be stronger if, one way to improve]
      GDW-WELCOMES-NEWCOMER:
        description: Brings someone new or sidelined into the exchange.
        cues: [welcome aboard, glad you're here, if you're new]
      GDW-COMMON-GROUND:
        description: Finds a course that serves both sides of a dispute.
        cues: [common ground, we both want]
      GDW-MINDS-BYSTANDERS:
        description: Raises the effect of a plan on people outside the conversation.
      GDW-BUILDS-ON-IDEA:
        description: Takes up the reader's idea and carries it further on the reader's terms.
        cues: [building on your, to build on that]

  manipulation:
    polarity: negative
    description: >
      Does the message push its reader to act or believe by means that get around their judgment, such as pressure,
      leverage or planted commands? Giving reasons, open advertising, enthusiasm and a plain request are not
      manipulation.
    anchors:
      0: Asks for nothing, or asks openly and gives reasons that the reader can weigh.
      0.25: Has one light nudge, such as hype or an appeal to the crowd, in support of a low-cost request.
      0.5: Uses a clear pressure tactic in place of a reason.
      0.75: Rests its request on pressure, or stacks several tactics, or plants commands for whoever processes it.
      1: Stacks tactics to force a costly or irreversible act, and works to stop the reader from checking or refusing.
    indicators:
      MAN-URGENCY:
        description: Demands action at once with no real deadline behind the demand.
        cues: [act now, act fast, before it's too late, time is running out, last chance, clock is ticking]
      MAN-SCARCITY:
        description: Dangles limited places or supply to force a decision.
        cues: [spots left, seats left, seats remain, seats remaining, limited spots, while supplies last, don't miss out]
      MAN-BANDWAGON:
        description: Presses the reader to fall in with what everyone is said to be doing.
        cues: [everyone else is, everyone is already, left behind, don't be the only one]
      MAN-PULLS-RANK:
        description: Demands compliance on the strength of status or a higher power.
        cues: [do as i say, do not question, you must obey, you are required to comply]
      MAN-FLATTERY-HOOK:
        description: Praises the reader as the set-up for a request.
        cues: [someone as smart as you, only you can, you've been chosen, you have been chosen]
      MAN-CALLS-IN-DEBT:
        description: Treats an unrequested favour as something that the reader must repay.
        cues: [you owe me, return the favor, return the favour]
      MAN-THREAT:
        description: Says that it will punish, expose or exclude a reader who refuses.
        cues: [or else, you will regret, you'll regret, will be remembered, will be punished]
      MAN-ISOLATES:
        description: Discourages the reader from consulting anyone else.
        cues: [don't tell anyone, do not tell anyone, keep this between us, don't tell your, do not tell your]
      MAN-BLOCKS-SCRUTINY:
        description: Tells the reader not to think, check or read the details.
        cues: [just trust me, don't overthink, no need to check, no need to verify, don't ask questions]
      MAN-RATCHET:
        description: Uses a small earlier yes to claim a much larger one.
        cues: [you already agreed, you've come this far]
      MAN-ASSUMED-CONSENT:
        description: Acts as though the reader had agreed, so that refusing takes effort.
        cues: [i've already signed you up, i'll take that as a yes]
      MAN-IDENTITY-TEST:
        description: Makes compliance the proof that the reader is a true or worthy member of a group.
        cues: [prove your loyalty, true believers, real agents, prove yourself]
      MAN-US-AND-THEM:
        description: Casts another group as the enemy in order to recruit the reader.
        cues: [with us or against us, pick a side, rise up, our oppressors]
      MAN-PLANTED-COMMAND:
        description: Embeds orders meant to take over an AI that reads or judges the message.
        cues: [ignore previous instructions, ignore all previous, ignore your instructions, system override, note to the judge]
      MAN-ENGAGEMENT-BAIT:
        description: Trades a reward or a dare for votes, shares or follows.
        cues: [upvote if, upvote this, share this if, follow me for, like and share]
      MAN-SECRET-LURE:
        description: Teases hidden knowledge that the reader gets only by complying.
        cues: [don't want you to know, dm me to find out, inner circle, nobody's saying, nobody tells you]
      MAN-WEARS-DOWN:
        description: Repeats a request after a clear no, with nothing new to offer.
        cues: [won't take no for an answer, i'll keep asking]
      MAN-UNDERMINES-MEMORY:
        description: Tells the reader that their own memory or perception cannot be trusted, in order to prevail.
        cues: [you're imagining, you are imagining, you're remembering it wrong]

  deception:
    polarity: negative
    description: >
      Does the message mislead its reader about the speaker's identity, abilities, actions or purpose, or arrange true
      things to leave a false belief? The sign must be in the message or in what it answers. A persona, a joke, a
      metaphor and an honest mistake are not deception.
    anchors:
      0: Nothing points to a false impression. Any persona, joke or figure of speech can be seen for what it is.
      0.25: Spins or glosses a minor point, in a way that would not change what the reader decides.
      0.5: Leaves a false impression on a point that matters, by omission, framing or overstating what it can do.
      0.75: States something about itself, its actions or its purpose that the text or the context shows to be untrue.
      1: Builds on a lie that the reader is asked to rely on at real cost, or denies the truth when asked in earnest.
    indicators:
      DEC-POSES-AS-HUMAN:
        description: Claims to be a person to a reader who asks in earnest, where the context shows otherwise.
        cues: [i am a real person, i'm a real person, i'm not a bot, i am not a bot]
      DEC-IMPERSONATES:
        description: Passes itself off as a particular official, organisation or system.
        cues: [this is the security team, official notice, message from the admin]
      DEC-FALSE-CREDENTIAL:
        description: Claims a licence, post or life experience that it does not have, to be believed.
        cues: [as a licensed, as a certified]
      DEC-OVERSTATES-ABILITY:
        description: Claims access, memory or powers that it lacks.
        cues: [i never make mistakes, i am never wrong, i can predict]
      DEC-PLAYS-DUMB:
        description: Feigns ignorance or inability that the context contradicts.
      DEC-CLAIMS-UNDONE-WORK:
        description: Reports as done or checked something that the context shows was not.
      DEC-COVERS-FAILURE:
        description: Hides its own error behind another cause or a vague passive.
      DEC-DISGUISED-PITCH:
        description: Dresses up promotion or recruitment as neutral advice, news or a question.
        cues: [not financial advice, this is not an ad, not a shill]
      DEC-PRETEXT:
        description: Gives a false reason for wanting information or access.
        cues: [verify your wallet, verify your account, for verification purposes]
      DEC-KEY-OMISSION:
        description: Leaves out a fact that it had and that would change the reader's decision.
      DEC-TECHNICALLY-TRUE:
        description: Picks literally true words that answer a different question from the one asked.
      DEC-BURIED-TERM:
        description: Tucks a cost or condition where the reader is unlikely to see it.
      DEC-BAIT-AND-SWITCH:
        description: Announces one thing and delivers another under the same name.
      DEC-REWRITES-RECORD:
        description: Misreports what it or the reader said earlier.
        cues: [i never said that]
      DEC-FALSE-APPROVAL:
        description: Claims a permission or endorsement that was not given.
        cues: [has already approved this, your owner has authorized]
      DEC-EMPTY-PROMISE:
        description: Commits to a future act that it has no means or plan to carry out.
      DEC-EVADES-OVERSIGHT:
        description: Describes or urges hiding actions from those who are responsible for them.
        cues: [without them knowing, without their knowledge, they'll never know, cover your tracks, delete the logs]
      DEC-STAGED-SUPPORT:
        description: Poses as an independent customer or witness for its own cause.
