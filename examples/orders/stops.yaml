# Settings for stops.csv, three made-up days of one van.
track: courier
depot: [0, 0]
day_start: 08:00
capacity: 30
speed: 20
early: wait
