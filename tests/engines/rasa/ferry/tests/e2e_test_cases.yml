fixtures:
  - member:
      - member: true
metadata:
  - kiosk:
      device: kiosk
test_cases:
  - test_case: greets
    steps:
      - user: hi
      - bot: "Welcome aboard.\n\nWhat can I do for you?"
      - user: hello
        assertions:
          - bot_uttered:
              buttons:
                - {title: Book, payload: /book}
                - {title: Prices, payload: /price}
  - test_case: books a ferry
    steps:
      - user: book a ferry
      - slot_was_set:
          - requested_slot: port
      - utter: utter_ask_port
      - user: to Oslo
      - slot_was_set:
          - port: Oslo
      - bot: Your trip to Oslo is booked.
  - test_case: asks the price
    metadata: kiosk
    steps:
      - user: hi
      - user: how much is it
      - bot: It is 40 euros at the kiosk.  # The list price.
  - test_case: a member pays less
    fixtures: [member]
    steps:
      - user: how much
        assertion_order_enabled: true
        assertions:
          - action_executed: action_price
          - bot_uttered:
              text_matches: '\d+ euros'
          - bot_did_not_utter:
              utter_name: utter_greet
