version: "3.1"

rules:
- rule: say goodbye
  steps:
  - intent: goodbye
  - action: utter_goodbye

- rule: answer a common question
  steps:
  - intent: faq
  - action: utter_faq

- rule: admit to being a bot
  steps:
  - intent: bot_challenge
  - action: utter_i_am_a_bot

- rule: start the repair form
  steps:
  - intent: book_repair
  - action: repair_form
  - active_loop: repair_form

- rule: finish the repair form
  condition:
  - active_loop: repair_form
  steps:
  - action: repair_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_confirm_repair
