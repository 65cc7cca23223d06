Feature: Loans
  A book may be kept for three weeks.

  Scenario Outline: Days beyond three weeks are late
    Given a book borrowed on 2027-03-01
    When it is returned on <returned>
    Then it is <late> days late

    Examples:
      | returned   | late |
      | 2027-03-10 | 0    |
      | 2027-03-22 | 0    |
      | 2027-03-25 | 3    |
