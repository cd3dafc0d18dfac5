version: "3.1"

stories:
- story: repair, up to the confirmation
  steps:
  - intent: greet
  - action: utter_greet
  - intent: book_repair
  - action: repair_form
  - active_loop: repair_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_confirm_repair
  - checkpoint: repair_offered

- story: repair without a greeting
  steps:
  - intent: book_repair
    entities:
    - part: chain
  - action: repair_form
  - active_loop: repair_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_confirm_repair
  - checkpoint: repair_offered

- story: question in the middle of the form
  steps:
  - intent: book_repair
  - action: repair_form
  - active_loop: repair_form
  - intent: faq
  - action: utter_faq
  - action: repair_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_confirm_repair
  - checkpoint: repair_offered

- story: repair accepted
  steps:
  - checkpoint: repair_offered
  - intent: affirm
  - action: utter_repair_booked
  - intent: thanks
  - action: utter_welcome

- story: repair refused
  steps:
  - checkpoint: repair_offered
  - intent: deny
  - action: utter_cancelled

- story: form abandoned
  steps:
  - intent: book_repair
  - action: repair_form
  - active_loop: repair_form
  - intent: deny
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_cancelled

- story: repair is ready
  steps:
  - intent: check_repair
    entities:
    - ticket: R1042
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: ready
  - action: utter_repair_ready
  - intent: thanks
  - action: utter_welcome

- story: repair is ready, after a greeting
  steps:
  - intent: greet
  - action: utter_greet
  - intent: check_repair
    entities:
    - ticket: R1042
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: ready
  - action: utter_repair_ready

- story: repair is waiting, text wanted
  steps:
  - intent: check_repair
    entities:
    - ticket: R1042
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: waiting
  - action: utter_repair_waiting
  - action: utter_offer_text
  - or:
    - intent: affirm
    - intent: thanks
  - action: utter_text_arranged

- story: repair is waiting, no text
  steps:
  - intent: greet
  - action: utter_greet
  - intent: check_repair
    entities:
    - ticket: R1042
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: waiting
  - action: utter_repair_waiting
  - action: utter_offer_text
  - intent: deny
  - action: utter_anything_else

- story: repair is waiting, complaint
  steps:
  - intent: check_repair
    entities:
    - ticket: R1042
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: waiting
  - action: utter_repair_waiting
  - action: utter_offer_text
  - intent: complain
  - action: utter_apologise
  - action: utter_offer_call
  - intent: affirm
  - action: utter_call_arranged

- story: unknown ticket
  steps:
  - intent: check_repair
    entities:
    - ticket: R1042
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: unknown
  - action: utter_ticket_unknown

- story: unknown ticket, then the right one
  steps:
  - intent: greet
  - action: utter_greet
  - intent: check_repair
    entities:
    - ticket: R1042
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: unknown
  - action: utter_ticket_unknown
  - intent: inform
    entities:
    - ticket: R2210
  - action: action_look_up_repair
  - slot_was_set:
    - repair_status: ready
  - action: utter_repair_ready

- story: city bike
  steps:
  - intent: rent_bike
    entities:
    - bike_type: city
  - slot_was_set:
    - bike_type: city
  - action: utter_city_price
  - action: utter_offer_rental
  - intent: affirm
  - action: utter_rental_reserved
  - intent: thanks
  - action: utter_welcome

- story: city bike, type asked
  steps:
  - intent: greet
  - action: utter_greet
  - intent: rent_bike
  - action: utter_ask_bike_type
  - intent: inform
    entities:
    - bike_type: city
  - slot_was_set:
    - bike_type: city
  - action: utter_city_price
  - action: utter_offer_rental
  - intent: deny
  - action: utter_cancelled

- story: electric bike
  steps:
  - intent: greet
  - action: utter_greet
  - intent: rent_bike
    entities:
    - bike_type: electric
  - slot_was_set:
    - bike_type: electric
  - action: utter_electric_price
  - action: utter_deposit
  - action: utter_offer_rental
  - intent: affirm
  - action: utter_rental_reserved

- story: electric bike, type asked
  steps:
  - intent: rent_bike
  - action: utter_ask_bike_type
  - intent: inform
    entities:
    - bike_type: electric
  - slot_was_set:
    - bike_type: electric
  - action: utter_electric_price
  - action: utter_deposit
  - action: utter_offer_rental
  - intent: deny
  - action: utter_cancelled

- story: cargo bike
  steps:
  - intent: rent_bike
    entities:
    - bike_type: cargo
  - slot_was_set:
    - bike_type: cargo
  - action: utter_no_cargo

- story: cargo bike, then a city bike
  steps:
  - intent: rent_bike
  - action: utter_ask_bike_type
  - intent: inform
    entities:
    - bike_type: cargo
  - slot_was_set:
    - bike_type: cargo
  - action: utter_no_cargo
  - intent: inform
    entities:
    - bike_type: city
  - slot_was_set:
    - bike_type: city
  - action: utter_city_price
  - action: utter_offer_rental
  - intent: affirm
  - action: utter_rental_reserved

- story: complaint, call wanted
  steps:
  - intent: complain
  - action: utter_apologise
  - action: utter_offer_call
  - intent: affirm
  - action: utter_call_arranged
  - intent: thanks
  - action: utter_welcome

- story: complaint, no call
  steps:
  - intent: greet
  - action: utter_greet
  - intent: complain
  - action: utter_apologise
  - action: utter_offer_call
  - intent: deny
  - action: utter_anything_else

- story: question and thanks
  steps:
  - intent: greet
  - action: utter_greet
  - intent: faq
  - action: utter_faq
  - intent: thanks
  - action: utter_welcome
