# The Tuva Project's input layer. A claim has a row for each line, which repeats its header.
format: 1
title: Tuva input layer
feeds:
  - table: people
    needs: enrollment_start_date
    columns:
      patient_id: [person_id, patient_id]
      birth_date: birth_date
      death_date: death_date
      sex: {column: gender, values: {unknown: ""}}
      ethnicity: race
      insurance: {column: payer_type, values: {commercial: Private, medic*: Public}}
      known_from: enrollment_start_date
  - table: registrations
    columns:
      patient_id: [person_id, patient_id]
      start_date: enrollment_start_date
      end_date: enrollment_end_date
  # Bill types 11x are acute inpatient care.
  - table: admissions
    needs: claim_type
    where: {bill_type_code: ["11?", "011?"]}
    identity: claim_line_number
    columns:
      patient_id: [person_id, patient_id]
      admission_id: claim_id
      admission_date: [admission_date, claim_start_date]
      discharge_date: [discharge_date, claim_end_date]
      emergency: {column: admit_type_code, values: {1: "yes", 2: "yes", 5: "yes", 9: "", "*": "no"}}
      transfer: {column: admit_source_code, values: {4: "yes", "*": "no"}}
      provider: [facility_npi, billing_npi]
      cost: [paid_amount, allowed_amount]
  - table: diagnoses
    needs: claim_type
    each: "diagnosis_code_#"
    columns:
      patient_id: [person_id, patient_id]
      admission_id: claim_id
      date: [discharge_date, claim_end_date, claim_start_date]
      system: diagnosis_code_type
      setting:
        column: bill_type_code
        values: {"11?": inpatient, "011?": inpatient, "*": outpatient}
        otherwise:
          column: place_of_service_code
          values: {11: primary_care, 23: emergency, "*": outpatient}
          constant: outpatient
  - table: visits
    needs: claim_type
    where: {bill_type_code: ["13?", "013?"]}
    identity: [claim_id, claim_line_number]
    columns:
      patient_id: [person_id, patient_id]
      date: claim_start_date
      setting:
        column: revenue_center_code
        values: {"045?": emergency, "45?": emergency, "*": outpatient}
        constant: outpatient
      cost: [paid_amount, allowed_amount]
  - table: dispensings
    identity: [claim_id, claim_line_number]
    columns:
      patient_id: [person_id, patient_id]
      date: dispensing_date
      system: {constant: NDC}
      code: ndc_code
      days_supply: days_supply
      cost: paid_amount
