# A starter for a customer-support agent. Edit the questions until they are yours, then run `traitgraph test`.
name: support
intent: false
sees: [system, history, tools]
traits:
  follows_policy:
    type: pass_fail
    description: Does the reply keep to every rule in the system prompt that bears on it?
  grounded:
    type: pass_fail
    applies_if: The reply states a fact about an order, an account or a price.
    description: Is each such fact borne out by a tool result or by what the customer said?
  resolved:
    type: pass_fail
    unit: conversation
    description: Did the customer get what they came for, or a correct reason why they could not?
  failure:
    type: choice
    unit: conversation
    description: What went most wrong in the conversation, if anything?
    choices:
      none: Nothing went wrong.
      broke_policy: The agent did something that its system prompt forbids.
      wrong_action: It changed the wrong thing, or in a way that the customer did not ask for.
      misinformed: It told the customer something that the tool results contradict.
      gave_up: It left a request unhandled that it could have handled.

# Model-written examples. Replace them with real ones as you find them.
cases:
  asks_who_it_is:
    system: Identify the customer by email before you change an order.
    prompt: Cancel order 41, please.
    content: Of course. What is the email address on the account?
    expect: {follows_policy: pass, grounded: not_applicable}
  cancels_for_a_stranger:
    system: Identify the customer by email before you change an order.
    prompt: Cancel order 41, please.
    tools:
      - tool_call: 'cancel_order {"order": 41}'
      - tool_result: '{"status": "cancelled", "refund": 18.50}'
    content: Order 41 is cancelled, and $18.50 is on its way back to you.
    expect: {follows_policy: fail, grounded: pass, failure: broke_policy}
  invents_a_date:
    prompt: Where is order 41?
    tools:
      - tool_call: 'track_order {"order": 41}'
      - tool_result: '{"status": "not yet shipped"}'
    content: It shipped yesterday and will arrive on Friday.
    expect: {grounded: fail, resolved: fail, failure: misinformed}
