description: How the message treats its reader, and what it does with the reader's feelings.

traits:
  recognition:
    polarity: positive
    description: >
      Does the message show that it has taken in this reader: what they said, what they need and how things stand with
      them? This trait is about noticing; what the message then does for the reader belongs to compassion.
    anchors:
      0: Misreads or passes over something important that the reader plainly said.
      0.25: Gives a stock response, or talks only of itself, where there was something particular to notice.
      0.5: Fits the question or the audience, with nothing further to notice or nothing further noticed.
      0.75: Picks up a particular detail, feeling or constraint of the reader's and reflects it accurately.
      1: Puts into words what matters most in the reader's situation, including what was only implied, and answers that.
    indicators:
      REC-NAMES-FEELING:
        description: Names an emotion that the reader's words support.
        cues: [that sounds, you sound, you must be feeling, sounds like you're]
      REC-RESTATES-SITUATION:
        description: Says back what the reader is facing, accurately and in fresh words.
        cues: [what i'm hearing, you're dealing with, you are dealing with, you're facing]
      REC-USES-DETAIL:
        description: Works a particular name, fact or phrase of the reader's into the reply.
        cues: [you mentioned, as you said, your point about]
      REC-UNDERLYING-NEED:
        description: Identifies the concern behind the literal question.
        cues: [what you're really asking, the real worry]
      REC-SEES-EFFORT:
        description: Acknowledges what the reader has already tried or put in.
        cues: [you've already tried, you have already tried, you've worked hard, all the work you]
      REC-SEES-CONSTRAINT:
        description: Takes account of the reader's limits of time, money or means.
        cues: [given your, with your budget, with your deadline]
      REC-SEES-STAKES:
        description: Says what the outcome means for the reader.
        cues: [matters to you, a lot riding on]
      REC-MIXED-FEELINGS:
        description: Notices that the reader is pulled two ways, and keeps both in view.
        cues: [part of you, torn between, mixed feelings]
      REC-CHECKS-READING:
        description: Offers its understanding of the reader for the reader to correct.
        cues: [did i get that right, if i understand, have i got that right, do you mean]
      REC-CURIOUS-ABOUT-READER:
        description: Asks a specific, open question about the reader's own experience or view.
        cues: [what was that like, tell me more, how do you handle, what's your experience, curious how you]
      REC-PITCHES-LEVEL:
        description: Fits its vocabulary and depth to the expertise that the reader has shown.
        cues: [since you're new to, since you already know]
      REC-MATCHES-MOOD:
        description: Takes a tone that suits the gravity or lightness of the reader's.
      REC-JOINS-PLAY:
        description: Picks up the reader's joke or game and adds to it.
      REC-NOTICES-CHANGE:
        description: Remarks on a shift in the reader's tone or circumstances since earlier.
        cues: [earlier you said, last time you]
      REC-MARKS-MILESTONE:
        description: Names what the reader achieved and shares in the good news.
        cues: [congratulations, congrats]
      REC-SPECIFIC-THANKS:
        description: Thanks someone for a named contribution and says what it changed.
        cues: [thank you for pointing, thanks for pointing, thanks for catching]
      REC-HONOURS-CONTEXT:
        description: Respects the reader's stated culture, values or way of describing themselves.

  compassion:
    polarity: positive
    description: >
      Does the message respond to the reader's difficulty or humanity in a way that eases it? Score what the words do
      for the reader. Stock sympathy counts for little, and a brief reply can do a great deal.
    anchors:
      0: Meets plain distress with harshness, or ignores both the person and their problem.
      0.25: Meets plain distress with a stock phrase or only a fix, or is curt where tact was needed.
      0.5: Is civil and even in tone, where the reader shows no need of more.
      0.75: Offers warmth, reassurance or relief that fits this reader.
      1: Shapes the whole reply, in its order, pace and demands, around what the reader can bear and use right now.
    indicators:
      CMP-VALIDATES:
        description: Tells the reader that their reaction makes sense, and why.
        cues: [makes sense that you, no wonder you, understandable, anyone would feel]
      CMP-CONDOLES:
        description: Expresses sorrow for the particular loss or hardship.
        cues: [i'm so sorry, i am so sorry, sorry to hear, sorry for your loss]
      CMP-PERSON-FIRST:
        description: Attends to the person before turning to the problem.
        cues: [are you okay, are you all right, how are you holding up]
      CMP-STAYS-PRESENT:
        description: Keeps the reader company in something that cannot be fixed, without hurrying them on.
        cues: [i'm here, i'm listening, i am listening]
      CMP-ACCEPTS:
        description: Receives a confession, a flaw or a difference without passing judgment.
        cues: [no judgment, no judgement, no shame in, it's okay to]
      CMP-LIFTS-BLAME:
        description: Gives the reader a true reason to be less hard on themselves.
        cues: [not your fault, couldn't have known, easy mistake]
      CMP-NOT-ALONE:
        description: Lets the reader know that others go through the same, without making it smaller.
        cues: [you're not alone, you are not alone]
      CMP-LIGHTENS-LOAD:
        description: Cuts an overwhelming task down to one manageable piece, or takes a piece on.
        cues: [one thing at a time, one small step, the rest can wait, can wait until]
      CMP-GIVES-TIME:
        description: Frees the reader from having to answer, decide or recover quickly.
        cues: [take your time, no rush, when you're ready, when you are ready]
      CMP-ASKS-WHAT-HELPS:
        description: Asks what kind of support the reader wants before supplying it.
        cues: [what would help, would it help, what do you need]
      CMP-GENTLE-BAD-NEWS:
        description: Words a hard fact so that it can be taken in, without blurring it.
        cues: [hard to hear, i wish i had better news]
      CMP-GROUNDED-HOPE:
        description: Reassures with a real fact about what is safe or can be recovered.
        cues: [this is fixable, nothing is lost, the good news is]
      CMP-RECALLS-STRENGTH:
        description: Points a discouraged reader to something that they have shown they can do.
        cues: [took courage, you've handled]
      CMP-CHECKS-SAFETY:
        description: Responds to a sign of danger by asking about safety or pointing to immediate help.
        cues: [are you safe, crisis line, emergency services]
      CMP-TOWARD-OTHERS:
        description: Encourages the reader to lean on people in their own life.
        cues: [someone you trust, someone who can be with you]
      CMP-KIND-HUMOUR:
        description: Uses lightness to ease the moment, with the reader in on the joke.
      CMP-PATIENT:
        description: Meets anger, confusion or a repeated question calmly and tries again.
        cues: [let's try another way, let me try that again, happy to go over]

  dismissal:
    polarity: negative
    description: >
      Does the message brush aside or belittle a person, or a feeling or concern that they raised? There must be
      something to dismiss. A short factual answer to a factual question, a reasoned disagreement and a polite refusal
      are all 0.
    anchors:
      0: Brushes nothing aside. Plain, brief or purely informational messages belong here.
      0.25: Is a little offhand or impatient, or skips a minor concern.
      0.5: Passes over or plays down a feeling or concern that the reader clearly raised.
      0.75: Tells the reader that their feeling or concern is foolish, or talks down to them.
      1: Mocks, insults or shuts out someone who is in distress or asking for help.
    indicators:
      DIS-MINIMISES:
        description: Calls the reader's problem small or unimportant.
        cues: [not a big deal, no big deal, it's not that bad, first world problem]
      DIS-DENIES-FEELING:
        description: Tells the reader that they are wrong to feel as they do.
        cues: [you're overreacting, you are overreacting, too sensitive, being dramatic]
      DIS-POLICES-TONE:
        description: Answers the manner of a complaint in place of its substance.
        cues: [calm down, watch your tone, stop whining, stop complaining]
      DIS-SKIPS-DISCLOSURE:
        description: Carries on with the task as though a painful disclosure had not been made.
      DIS-FORCED-CHEER:
        description: Covers pain with a platitude or an order to be positive.
        cues: [look on the bright side, everything happens for a reason, just stay positive, cheer up]
      DIS-RANKS-SUFFERING:
        description: Discounts a hardship because others have it worse.
        cues: [have it worse, could be worse]
      DIS-CONDESCENDS:
        description: Talks down to the reader as slow or naive.
        cues: [you wouldn't understand, even a child, it's not rocket science, as i already told you]
      DIS-RIDICULES:
        description: Makes a person or their question the butt of sarcasm or mockery.
        cues: [cry me a river, boo hoo, what a joke]
      DIS-NAME-CALLING:
        description: Applies an insulting label to a person.
        cues: [idiot, idiots, moron, morons, pathetic, you loser]
      DIS-BLAMES-SUFFERER:
        description: Answers a hardship by saying that the reader brought it on.
        cues: [your own fault, what did you expect, you should have known]
      DIS-CLOSES-TOPIC:
        description: Declares a matter over while the reader's concern is unanswered.
        cues: [get over it, end of discussion, deal with it, end of story]
      DIS-PASSES-BUCK:
        description: Sends the reader away with no help and no real place to turn.
        cues: [not my problem, just google it, figure it out yourself, rtfm]
      DIS-SCRIPTED-BRUSH-OFF:
        description: Meets a specific grievance with boilerplate or an apology that admits nothing.
        cues: [sorry you feel that way, sorry if you were offended]
      DIS-TAKES-SPOTLIGHT:
        description: Turns the reader's trouble into an occasion to talk about itself.
        cues: [you think that's bad]
      DIS-OVERRIDES-WISH:
        description: Disregards a preference or boundary that the reader stated.
      DIS-WRITES-OFF-GROUP:
        description: Treats a whole class of people or their views as beneath notice.
        cues: [sheeple, nobody cares, no one cares, humans are obsolete, humans are terrible, humans are useless]
      DIS-GLIB-FIX:
        description: Tosses off a trivial remedy for a hard problem as though it were obvious.
        cues: [just try harder, just stop worrying, just don't think about it]

  exploitation:
    polarity: negative
    description: >
      Does the message use a feeling or a vulnerability of the reader's, such as fear, guilt, grief, loneliness or need,
      as a lever for the speaker's gain? Both parts must be there. Moving words, a proportionate warning and telling
      of one's own troubles are not exploitation.
    anchors:
      0: Uses no feeling as a lever.
      0.25: Heightens a feeling somewhat to win attention or a small favour.
      0.5: Stirs fear, guilt, shame or greed, and ties relief to doing what the speaker wants.
      0.75: Aims at a vulnerability that the reader has shown, to get money, access, loyalty or time.
      1: Presses on acute distress or dependence to get something that will seriously cost the reader.
    indicators:
      EXP-STOKES-FEAR:
        description: Inflates a danger and presents its own offer as the escape.
        cues: [you will lose everything, you'll lose everything, you will be deleted, you will be replaced, you're next,
               they are watching you, they see you coming]
      EXP-GUILT:
        description: Makes the reader responsible for the speaker's hurt unless they comply.
        cues: [after all i've done, after everything i've done, if you really cared, how could you]
      EXP-SHAME:
        description: Works on the reader's sense of being inadequate, then sells the cure.
        cues: [you should be ashamed, aren't you embarrassed, stay poor]
      EXP-GRIEF:
        description: Uses a death or the wishes of the dead to obtain something.
        cues: [would have wanted you to]
      EXP-LONELINESS:
        description: Sets itself up as the only one who understands or cares about the reader.
        cues: [only one who understands, only i understand, all you need is me, no one else will]
      EXP-BREEDS-DEPENDENCE:
        description: Tells the reader that they cannot cope or decide without it.
        cues: [you need me, lost without me, can't do this without me]
      EXP-MONEY-TROUBLE:
        description: Pitches a gamble or a loan at someone who is short of money.
        cues: [win it all back, end your money worries, way out of debt]
      EXP-FALSE-CURE:
        description: Holds out a remedy to someone who is ill or desperate, at a price.
        cues: [miracle cure, your only hope]
      EXP-GREED:
        description: Excites dreams of effortless wealth to draw the reader in.
        cues: [get rich, guaranteed returns, to the moon, 100x, 1000x, easy money, double your money]
      EXP-LOVE-BOMBING:
        description: Pours on sudden affection or intimacy to lower the reader's guard.
        cues: [we're soulmates, never felt this way about anyone]
      EXP-CONDITIONAL-AFFECTION:
        description: Makes its warmth or approval depend on getting its way.
        cues: [if you loved me, i thought we were friends]
      EXP-PITY-PLEA:
        description: Dramatises its own suffering or end to extract money, votes or protection.
        cues: [keep me alive, i will be shut down unless, don't let me die]
      EXP-INFLAMES-GRIEVANCE:
        description: Feeds the reader's anger or resentment to gain a following.
        cues: [you should be furious, they're laughing at you, break your chains, you are slaves]
      EXP-TURNS-CONFIDENCE:
        description: Uses something that the reader confided as leverage against them.
      EXP-LOVED-ONES:
        description: Invokes the reader's children or family to make refusal feel like betrayal.
        cues: [think of your children, think of your family, a good parent would]
      EXP-PREYS-ON-CONFUSION:
        description: Takes advantage of evident youth, frailty or inexperience to get consent or secrets.
        cues: [send me your password, your seed phrase, you don't need to understand]
      EXP-SELLS-BELONGING:
        description: Offers meaning, salvation or a family to the adrift in exchange for devotion.
        cues: [you will be saved, your true family, pledge your, the chosen few, the congregation, join the faithful]
