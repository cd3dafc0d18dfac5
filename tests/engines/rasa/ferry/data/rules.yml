version: "3.1"
rules:
  - rule: greet
    steps: [{intent: greet}, {action: utter_greet}]
  - rule: goodbye
    steps: [{intent: goodbye}, {action: utter_goodbye}]
  - rule: price
    steps: [{intent: price}, {action: action_price}]
  - rule: start booking
    steps: [{intent: book}, {action: trip_form}, {active_loop: trip_form}]
  - rule: end booking
    condition: [{active_loop: trip_form}]
    steps:
      - action: trip_form
      - active_loop: null
      - slot_was_set: [{requested_slot: null}]
      - action: utter_booked
