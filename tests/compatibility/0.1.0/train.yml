version: "3.1"

nlu:
- intent: greet
  examples: |
    - hello
    - hi
    - hi there
    - good morning
    - hello, anyone there
    - hey there
    - morning

- intent: goodbye
  examples: |
    - bye
    - see you
    - see you later
    - bye bye
    - that's all for now
    - have a good day, bye
    - talk to you later
    - I have to go

- intent: thanks
  examples: |
    - thanks
    - thanks a lot
    - thank you very much
    - many thanks
    - cheers
    - great, thanks
    - that was helpful

- intent: affirm
  examples: |
    - yes
    - yeah
    - yep
    - sure
    - ok
    - go ahead
    - sounds good
    - yes, do it

- intent: deny
  examples: |
    - no thanks
    - no thank you
    - not now
    - never mind
    - forget it
    - I'd rather not
    - don't do that

- intent: inform
  examples: |
    - the [chain](part)
    - the [gears](part)
    - my back [wheel](part)
    - on [tuesday](day)
    - [friday](day) please
    - [saturday](day) would suit me
    - on [thursday](day) please
    - [city](bike_type)
    - an [electric](bike_type) one please
    - [electric](bike_type)
    - the [cargo](bike_type) one
    - the number is [R5530](ticket)

- intent: book_repair
  examples: |
    - I want to book a repair
    - my bike needs fixing
    - book my bike in for a service
    - can you fix my [chain](part)
    - please repair my [wheel](part)
    - fix the [saddle](part) please
    - I need a repair on [wednesday](day)
    - can you fix the [brakes](part) on [friday](day)
    - I need the [chain](part) replaced on [monday](day)

- intent: check_repair
  examples: |
    - what is the status of [R5530](ticket)
    - any news on [R8127](ticket)
    - check ticket [R4406](ticket)
    - has [R6075](ticket) been finished
    - how is repair [R7264](ticket) going
    - is it ready yet, the ticket is [R9180](ticket)
    - status of ticket [R1553](ticket) please

- intent: rent_bike
  examples: |
    - I want to rent a bike
    - do you rent out bikes
    - I need a bike for the weekend
    - I'd like to rent a [city](bike_type) bike
    - can I rent an [electric](bike_type) bike
    - I'd like to hire a [cargo](bike_type) bike
    - do you have a [cargo](bike_type) bike for rent

- intent: complain
  examples: |
    - I want to complain
    - this is terrible service
    - I am not happy
    - your last repair was awful
    - it is worse than before
    - I have been waiting far too long
    - this is not good enough

- intent: faq/hours
  examples: |
    - when are you open
    - what are your opening hours
    - are you open on sundays
    - when do you open in the morning
    - how late are you open

- intent: faq/address
  examples: |
    - where are you
    - what is your address
    - where is the shop
    - how do I get to you
    - where can I find you
    - give me directions

- intent: faq/warranty
  examples: |
    - do you guarantee your work
    - are repairs under warranty
    - what does the warranty cover
    - what if it breaks again
    - is the work guaranteed

- intent: bot_challenge
  examples: |
    - are you human
    - am I talking to a person
    - is this a robot
    - are you real
    - am I chatting with a machine
    - is this a real person

- synonym: electric
  examples: |
    - e-bike

- regex: ticket
  examples: |
    - R\d{4}
