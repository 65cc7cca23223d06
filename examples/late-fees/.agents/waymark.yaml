checks: [npx cucumber-js]
