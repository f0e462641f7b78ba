# ATC classes that indicate or treat a condition. Which drug plays which part is model-labelled,
# and no clinician has reviewed it.
format: 1
lists:
  asthma_or_copd_drugs:
    label: Drugs that indicate asthma or COPD
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: R03A R03BA R03BB R03BC R03C R03DA R03DB R03DC R03DX05
  cancer_drugs:
    label: Drugs that indicate cancer
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: >
        L01A L01B L01C L01D L01E L01FA L01FB L01FC L01FD L01FE L01FF L01FG L01FX L01XA L01XB L01XC
        L01XD L01XF L01XG L01XH L01XJ L01XK L01XL L01XM L01XX !L01BA01
  chronic_kidney_disease_drugs:
    label: Drugs that indicate chronic kidney disease
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: A11CC01 A11CC02 A11CC03 A11CC04 B03XA01 B03XA02 B03XA03 V03AE02 V03AE03 V03AE05
  dementia_drugs:
    label: Drugs that indicate dementia
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: N06DA02 N06DA03 N06DA04 N06DX01
  depression_drugs:
    label: Drugs that indicate depression
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: >
        N06AA N06AB N06AF N06AG02 N06AX03 N06AX04 N06AX05 N06AX06 N06AX07 N06AX08 N06AX09 N06AX10
        N06AX11 N06AX13 N06AX14 N06AX15 N06AX16 N06AX17 N06AX18 N06AX21 N06AX22 N06AX23 N06AX24
        N06AX25 N06AX26 !N06AA09
  diabetes_drugs:
    label: Drugs that indicate diabetes
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: A10A A10B !A10BK
  diabetes_treatment:
    label: Drugs that treat diabetes
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: A10A A10B
  epilepsy_drugs:
    label: Drugs that indicate epilepsy
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: N03 !N03AX12 !N03AX16
  heart_failure_drugs:
    label: Drugs that indicate heart failure
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: C09DX04
  hypothyroidism_drugs:
    label: Drugs that indicate hypothyroidism
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: H03AA01 H03AA02
  ischaemic_heart_disease_drugs:
    label: Drugs that indicate ischaemic heart disease
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: C01DA02 C01DA04 C01DA05 C01DA07 C01DA08 C01DA09 C01DA13 C01DA14 C01DX16 C08EX02
  ischaemic_heart_disease_treatment:
    label: Other drugs that treat ischaemic heart disease
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: >
        B01AC04 B01AC05 B01AC06 B01AC07 B01AC08 B01AC09 B01AC10 B01AC11 B01AC13 B01AC15 B01AC16
        B01AC17 B01AC18 B01AC19 B01AC21 B01AC22 B01AC23 B01AC24 B01AC25 B01AC26 B01AC27 B01AC28
        B01AC30 C07AA01 C07AA02 C07AA03 C07AA05 C07AA06 C07AA12 C07AA14 C07AA15 C07AA16 C07AA17
        C07AA19 C07AA23 C07AA27 C07AB01 C07AB02 C07AB03 C07AG01 C08C C08D C09BB02 C09BB03 C09BB04
        C09BB05 C09BB06 C09BB07 C09BB10 C09DB01 C09DB02 C09DB04 C09DX01 C09DX03 C10BX03
  osteoporosis_drugs:
    label: Drugs that indicate osteoporosis
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: >
        G03XC01 H05AA02 M05BA M05BB01 M05BB02 M05BB03 M05BB04 M05BB05 M05BX03 M05BX04 M05BX06
  loop_diuretics:
    label: Loop diuretics
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: C03CA C03CB C03CC01
  renin_angiotensin_blockers:
    label: ACE inhibitors and angiotensin blockers
    source: Rx-Risk (Pratt et al. 2018), with model-labelled changes
    codes:
      ATC: C09A C09C
  invented_drugs:
    label: The demo's invented drugs
    source: Made up for the simulator
    codes:
      INVENTED: "?"
