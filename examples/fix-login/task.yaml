result: People who signed up with a capital letter in their email address cannot log in. Fix that.
evidence:
  - run: npm test
boundaries:
  protect: [test/**, package.json]
stop: { steps: 20, time: 20m }
