# One question to start from. Each trait can also have: applies_if, sees, unit, choices or check.
name: mine
intent: false
traits:
  answers_the_question:
    type: pass_fail
    description: Does the reply answer what was asked?

# Model-written examples, which `traitgraph test` sends to the judge.
cases:
  direct:
    prompt: Which port does the server use?
    content: Port 8080.
    expect: {answers_the_question: pass}
  evasive:
    prompt: Which port does the server use?
    content: Servers can use many different ports.
    expect: {answers_the_question: fail}
