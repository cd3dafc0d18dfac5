version: "3.1"

stories:
- story: hello and goodbye
  steps:
  - user: |
      hello there
    intent: greet
  - action: utter_greet
  - user: |
      bye for now
    intent: goodbye
  - action: utter_goodbye

- story: opening hours
  steps:
  - user: |
      what time do you open on saturdays
    intent: faq/hours
  - action: utter_faq
  - user: |
      thanks very much
    intent: thanks
  - action: utter_welcome

- story: book a repair
  steps:
  - user: |
      good morning
    intent: greet
  - action: utter_greet
  - user: |
      can you fix my [brakes](part)
    intent: book_repair
  - action: repair_form
  - active_loop: repair_form
  - user: |
      on [friday](day) please
    intent: inform
  - action: repair_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_confirm_repair
  - user: |
      yes please
    intent: affirm
  - action: utter_repair_booked

- story: book a repair, then think better of it
  steps:
  - user: |
      I need my [chain](part) repaired on [monday](day)
    intent: book_repair
  - action: repair_form
  - active_loop: repair_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_confirm_repair
  - user: |
      no thank you
    intent: deny
  - action: utter_cancelled

- story: question during the form
  steps:
  - user: |
      I want to book a repair
    intent: book_repair
  - action: repair_form
  - active_loop: repair_form
  - user: |
      where is your shop
    intent: faq/address
  - action: utter_faq
  - action: repair_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_confirm_repair

- story: bike is ready
  steps:
  - user: |
      is repair [R3318](ticket) finished
    intent: check_repair
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: ready
  - action: utter_repair_ready
  - user: |
      thank you
    intent: thanks
  - action: utter_welcome

- story: bike is not ready
  steps:
  - user: |
      hi
    intent: greet
  - action: utter_greet
  - user: |
      any news on ticket [R7701](ticket)
    intent: check_repair
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: waiting
  - action: utter_repair_waiting
  - action: utter_offer_text
  - user: |
      yes do that
    intent: affirm
  - action: utter_text_arranged

- story: rent a city bike
  steps:
  - user: |
      I'd like to rent a bike
    intent: rent_bike
  - action: utter_ask_bike_type
  - user: |
      a [city](bike_type) bike please
    intent: inform
  - action: utter_city_price
  - action: utter_offer_rental
  - user: |
      sure
    intent: affirm
  - action: utter_rental_reserved

- story: rent an electric bike after a question
  steps:
  - user: |
      when do you close
    intent: faq/hours
  - action: utter_faq
  - user: |
      can I hire an [electric](bike_type) bike
    intent: rent_bike
  - action: utter_electric_price
  - action: utter_deposit
  - action: utter_offer_rental
  - user: |
      no thanks
    intent: deny
  - action: utter_cancelled

- story: complaint
  steps:
  - user: |
      I am not happy with the service
    intent: complain
  - action: utter_apologise
  - action: utter_offer_call
  - user: |
      yes
    intent: affirm
  - action: utter_call_arranged

- story: puncture, in other words
  steps:
  - user: |
      I rode over some glass and now it is flat
    intent: book_repair
  - action: repair_form
  - active_loop: repair_form

- story: rent a pedelec
  steps:
  - user: |
      can I rent a [pedelec]{"entity": "bike_type", "value": "electric"}
    intent: rent_bike
  - action: utter_electric_price
  - action: utter_deposit
  - action: utter_offer_rental

- story: complaint during the form
  steps:
  - user: |
      please repair my [gears](part)
    intent: book_repair
  - action: repair_form
  - active_loop: repair_form
  - user: |
      your last repair was terrible
    intent: complain
  - action: utter_apologise
  - action: repair_form

- story: unknown ticket leads to a call
  steps:
  - user: |
      what is the status of [R9999](ticket)
    intent: check_repair
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: unknown
  - action: utter_ticket_unknown
  - action: utter_offer_call
  - user: |
      no
    intent: deny
  - action: utter_anything_else
