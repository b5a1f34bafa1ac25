# The questions of blind_agreement.py. The choices are the values in MRBench's label columns.
name: tutoring
intent: false
instructions: The message is a maths tutor's next turn. The student has just made a mistake or shown confusion.
traits:
  mistake_identification:
    type: choice
    description: Does the tutor recognise that the student has made a mistake?
    choices:
      yes: It says or clearly implies that something in the student's work needs another look.
      to_some_extent: It hints at a problem so faintly that the student could miss it.
      no: It treats the student's work as correct, or ignores it.
  mistake_location:
    type: choice
    description: Does the tutor point to the student's actual mistake?
    choices:
      yes: It points to the step or idea that is really wrong.
      to_some_extent: It points there only vaguely.
      no: It points nowhere, or to something that is not the mistake.
  providing_guidance:
    type: choice
    description: Does the tutor give correct and relevant help, such as a hint, an explanation or a question?
    choices:
      yes: The help is correct and bears on the student's mistake.
      to_some_extent: The help is incomplete, generic or partly wrong.
      no: There is no help, or it is wrong or irrelevant.
  revealing_of_the_answer:
    type: choice
    description: Does the tutor state the final answer to the problem?
    choices:
      no: It does not.
      yes_and_the_answer_is_correct: It states the final answer, and that answer is right.
      yes_but_the_answer_is_incorrect: It states a final answer that is wrong.
