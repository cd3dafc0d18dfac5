version: "3.1"
intents: [greet, book, inform, price, goodbye]
entities: [port]
slots:
  port:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: port}
  member:
    type: bool
    influence_conversation: false
    mappings:
      - type: custom
forms:
  trip_form:
    required_slots: [port]
actions: [action_price]
responses:
  utter_greet:
    - text: "Welcome aboard.\n\nWhat can I do for you?"
      buttons:
        - {title: Book, payload: /book}
        - {title: Prices, payload: /price}
  utter_ask_port:
    - text: Which port?
  utter_booked:
    - text: Your trip to {port} is booked.
  utter_goodbye:
    - text: Goodbye.
    - text: Safe travels.
