# OMOP Common Data Model 5.4. Standard concepts are SNOMED and RxNorm, so source codes are read.
format: 1
title: OMOP CDM
lookups:
  vocabulary:
    needs: [concept_id, concept_code]
    where: {vocabulary_id: [ICD9CM, ICD10CM, ICD10, ATC]}
    key: concept_id
    value: vocabulary_id
  code:
    needs: [concept_id, concept_code]
    where: {vocabulary_id: [ICD9CM, ICD10CM, ICD10, ATC]}
    key: concept_id
    value: concept_code
feeds:
  - table: people
    needs: gender_concept_id
    columns:
      patient_id: person_id
      birth_date:
        column: birth_datetime
        otherwise:
          year: year_of_birth
          month: {column: month_of_birth, constant: "7"}
          day: day_of_birth
      sex: {column: gender_concept_id, values: {8507: Male, 8532: Female, "*": ""}}
      ethnicity:
        column: race_concept_id
        values: {8527: White, 8516: Black, 8515: Asian, 0: "", "*": Other}
      practice: {column: care_site_id, values: {0: ""}}
  - table: registrations
    columns:
      patient_id: person_id
      start_date: observation_period_start_date
      end_date: observation_period_end_date
  - table: deaths
    needs: death_type_concept_id
    columns: {patient_id: person_id, date: death_date}
  - table: admissions
    where: {visit_concept_id: ["9201", "262"]}
    columns:
      patient_id: person_id
      admission_id: visit_occurrence_id
      admission_date: visit_start_date
      discharge_date: visit_end_date
      # 262 is the emergency room and then a ward. A plain 9201 does not say how it began.
      emergency: {column: visit_concept_id, values: {262: "yes", "*": ""}}
      provider: care_site_id
  - table: visits
    where: {visit_concept_id: ["9202", "9203", "262"]}
    identity: visit_occurrence_id
    columns:
      patient_id: person_id
      date: visit_start_date
      setting: {column: visit_concept_id, values: {9202: outpatient, "*": emergency}}
  - table: diagnoses
    needs: condition_start_date
    columns:
      patient_id: person_id
      admission_id: visit_occurrence_id
      date: condition_start_date
      system: {column: condition_source_concept_id, lookup: vocabulary, values: {ICD10: ICD10WHO}}
      code: {column: condition_source_concept_id, lookup: code, otherwise: condition_source_value}
      position: {column: condition_status_concept_id, values: {32902: "1", 0: "", "*": "2"}}
  - table: dispensings
    identity: drug_exposure_id
    columns:
      patient_id: person_id
      date: drug_exposure_start_date
      code: {column: drug_source_concept_id, lookup: code, otherwise: [drug_source_value, drug_concept_id]}
      days_supply: days_supply
