version: "3.1"

intents:
- greet
- goodbye
- thanks
- affirm
- deny
- inform
- book_repair
- check_repair
- rent_bike
- complain
- faq
- bot_challenge

entities:
- bike_type
- part
- day
- ticket

slots:
  bike_type:
    type: categorical
    values: [city, electric, cargo]
    influence_conversation: true
    mappings:
    - type: from_entity
      entity: bike_type
  repair_status:
    type: categorical
    values: [ready, waiting, unknown]
    influence_conversation: true
    mappings:
    - type: custom
  part:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: part
  day:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: day
  ticket:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: ticket

forms:
  repair_form:
    required_slots: [part, day]

actions:
- action_look_up_repair

responses:
  utter_greet:
  - text: Hello! I can book a repair, check on one, or rent you a bike.
  utter_goodbye:
  - text: Goodbye, and ride safely.
  utter_welcome:
  - text: You're welcome.
  utter_i_am_a_bot:
  - text: I'm the shop's bot. The mechanics are human.
  utter_ask_part:
  - text: Which part needs work?
  utter_ask_day:
  - text: Which day can you bring it in?
  utter_confirm_repair:
  - text: Shall I book the {part} in for {day}?
  utter_repair_booked:
  - text: It's booked. Bring the bike before ten.
  utter_cancelled:
  - text: All right, I've booked nothing.
  utter_repair_ready:
  - text: Your bike is ready to collect.
  utter_repair_waiting:
  - text: We're still working on it.
  utter_offer_text:
  - text: Shall we text you when it's done?
  utter_text_arranged:
  - text: We'll text you.
  utter_ticket_unknown:
  - text: I can't find ticket {ticket}. The number is on your receipt.
  utter_anything_else:
  - text: Is there anything else?
  utter_ask_bike_type:
  - text: City, electric or cargo?
  utter_city_price:
  - text: A city bike is 12 euros a day.
  utter_electric_price:
  - text: An electric bike is 30 euros a day.
  utter_deposit:
  - text: We take a deposit of 100 euros.
  utter_no_cargo:
  - text: Our cargo bikes can only be rented in the shop.
  utter_offer_rental:
  - text: Shall I reserve one?
  utter_rental_reserved:
  - text: It's reserved. Bring some ID.
  utter_apologise:
  - text: I'm sorry about that.
  utter_offer_call:
  - text: Would you like a mechanic to call you?
  utter_call_arranged:
  - text: A mechanic will call you today.
  utter_faq/hours:
  - text: We're open from eight to six, Monday to Saturday.
  utter_faq/address:
  - text: We're at 14 Canal Street, beside the footbridge.
  utter_faq/warranty:
  - text: Repairs are guaranteed for six months.

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: true
