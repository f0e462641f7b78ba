# NHS Hospital Episode Statistics and SUS: admitted patient care, and outpatients.
# The long SUS names and the outpatient columns are model-labelled.
format: 1
title: NHS HES or SUS
notes:
  - HES lists only people who have used a hospital, and only the deaths that happened in one.
feeds:
  - table: people
    columns:
      patient_id: [PSEUDO_HESID, TOKEN_PERSON_ID, HESID, Der_Pseudo_NHS_Number]
      # MYDOB is MMYYYY. Ages over 7000 are infants, and 999 is unknown.
      birth_date:
        year: {column: MYDOB, part: "-4:"}
        month: {column: MYDOB, part: ":-4"}
        day: {constant: "15"}
        otherwise:
          column: [EPISTART, ADMIDATE, APPTDATE, Admission_Date]
          minus_years:
            column: [STARTAGE, ADMIAGE, APPTAGE, Age_on_Admission]
            values: {"7???": "0", "999": ""}
      sex: {column: SEX, values: {1: Male, 2: Female, "*": ""}}
      ethnicity:
        column: [ETHNOS, Ethnic_Group]
        part: ":1"
        values:
          {A: White, B: White, C: White, D: Mixed, E: Mixed, F: Mixed, G: Mixed, H: Asian, J: Asian,
           K: Asian, L: Asian, M: Black, N: Black, P: Black, R: Other, S: Other, "*": ""}
      deprivation: IMD04_DECILE
      deprivation_score: IMD04
      practice: [GPPRAC, GP_Practice_Code]
      known_from: [EPISTART, ADMIDATE, APPTDATE, Admission_Date]
  - table: admissions
    signs: [ADMIMETH, Admission_Method]
    identity: EPIKEY
    columns:
      patient_id: [PSEUDO_HESID, TOKEN_PERSON_ID, HESID, Der_Pseudo_NHS_Number]
      admission_id: {column: [SUSSPELLID, EPIKEY, APCS_Ident], values: {"-1": ""}}
      admission_date: [ADMIDATE, Admission_Date, EPISTART]
      discharge_date: [DISDATE, Discharge_Date, EPIEND]
      # Every emergency method starts with 2, in England and in Wales.
      emergency: {column: [ADMIMETH, Admission_Method], values: {2*: "yes", 9*: "", "*": "no"}}
      transfer:
        column: [ADMIMETH, Admission_Method]
        values: {81: "yes", 2B: "yes", 29: "yes", "*": "no"}
      day_case:
        column: [CLASSPAT, Patient_Classification]
        values: {2: "yes", 3: "yes", 4: "yes", "*": "no"}
      provider: [PROCODE3, Provider_Code]
  - table: diagnoses
    signs: [ADMIMETH, Admission_Method]
    each: ["DIAG_4_#", "DIAG_#", "DIAG_3_#", Der_Primary_Diagnosis_Code]
    columns:
      patient_id: [PSEUDO_HESID, TOKEN_PERSON_ID, HESID, Der_Pseudo_NHS_Number]
      admission_id: {column: [SUSSPELLID, EPIKEY, APCS_Ident], values: {"-1": ""}}
      date: [EPIEND, DISDATE, Discharge_Date, EPISTART, ADMIDATE, Admission_Date]
      system: {constant: ICD10WHO}
      setting: {constant: inpatient}
  - table: deaths
    where: {DISMETH: "4"}
    columns:
      patient_id: [PSEUDO_HESID, TOKEN_PERSON_ID, HESID]
      date: [DISDATE, EPIEND]
  - table: visits
    where: {ATTENDED: ["5", "6"]}
    columns:
      patient_id: [PSEUDO_HESID, TOKEN_PERSON_ID, HESID]
      date: APPTDATE
      setting: {constant: outpatient}
      referral: {column: REFSOURC, values: {01: emergency, 1: emergency, 03: gp, 3: gp, "*": other}}
      follow_up: {column: OUTCOME, values: {2: "yes", "*": "no"}}
