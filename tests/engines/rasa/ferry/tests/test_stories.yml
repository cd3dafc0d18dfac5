version: "3.1"
stories:
  - story: asks the price
    steps:
      - {user: hi, intent: greet}
      - action: utter_greet
      - {user: how much is it, intent: price}
      - action: action_price
